"""One module for each workflow. The command line and the page only call these."""
