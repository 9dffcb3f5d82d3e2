"""Archives as sources of responses: WARC and WACZ files, and web archives such as Wayback.

Each kind has a `Client` that answers in place of the network, so a crawl treats it as a site.
`sources.py` is the way in. It is imported only for a run that names an archive.
"""
