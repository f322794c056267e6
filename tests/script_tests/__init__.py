"""The tests of kmeans.py and dbscan.py. Each file is named for the part that it tests.

Those that need pandas, polars and pyarrow are skipped without them. .ci/run installs them, and also
lints and checks types.
"""
