"""`mirror ui`: a page in the browser, over the library and `batch`."""
