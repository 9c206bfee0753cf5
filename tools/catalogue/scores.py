SCATTER_PER_MEDIAN=1.4826
markdown=rewrite=None
