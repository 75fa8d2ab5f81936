"""From saved arrays to summaries. Pure: no GPU, no browser, no clock."""
