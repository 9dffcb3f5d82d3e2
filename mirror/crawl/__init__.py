"""The parts of one run of a Crawler. All but `worker` belong to the thread in `go()`."""
