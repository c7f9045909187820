"""The public corpora that `fetch` downloads."""
