"""The places that a query's rows come from."""
