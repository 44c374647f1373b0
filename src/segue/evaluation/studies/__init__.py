"""The studies of Loizou's thesis (2009), each under the name that `--protocol` takes."""
