"""Running an author's code: in worker processes, with its reads noted and its output cached."""
