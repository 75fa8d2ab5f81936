"""Other people's times: from a table or a benchmark harness's JSON to verdicts."""
