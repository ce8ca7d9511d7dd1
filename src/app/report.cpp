// Replaced by the first use case.
