"""Structural node features, fingerprints, table encoding, scaling and ego-network sampling."""
