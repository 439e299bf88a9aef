"""The same daily loads in tieout and its peers, on synthetic data. Run: python -m benchmarks"""
