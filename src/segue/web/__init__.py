"""The page and the HTTP API: thin shells over the recommender and the log.

`segue.web.app.create_app` gives the ASGI application, and `segue.web.server.serve` runs it.
"""
