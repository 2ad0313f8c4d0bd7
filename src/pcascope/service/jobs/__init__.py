"""Results on demand: cached, or computed once by whichever process is free."""
