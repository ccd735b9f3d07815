// A regression needs no transformed data.
