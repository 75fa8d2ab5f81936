"""Makes a program of the calls that `injected/recorder.js` hands over."""
