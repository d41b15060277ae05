"""The scenarios of Masek et al. (2019), exactly as the paper plays them."""
