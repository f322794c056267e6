"""The tests of kmeans.py and dbscan.py. Each file is named for the part that it tests."""
