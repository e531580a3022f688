"""k nearest neighbours for many subsets of columns. docs/fitness.md defines the answer to the bit.

`model` (the scorer's model), `error` (`knn_error`) and `neighbours` each make a `search.Search`,
which packs a fold once and sends each subset one of five ways. All give the same answer, so the
shape decides only the speed:

- `scan` serves any shape, and small tables best: a whole batch is one compiled call that measures
  every pair of rows. Choosing the k least costs about as much as four columns, so it is done by
  networks without branches. Binary columns are counted as bits, and equal test rows searched once.
- `sieve` serves thousands of rows, where most of a scan is arithmetic on rows that are far away.
  Products of 8- or 16-bit numbers, two to four times as quick, rule those out.
- `tree` serves many rows of few columns, where a k-d tree need not visit most pairs at all.
- `ranking` serves a k that is a large share of the rows, where keeping the k least so far costs
  more than partitioning all the distances.
- `wide` serves a search on few rows of thousands of columns, where a subset differs from an earlier
  one in far fewer columns than it has.

What they are made of:

    all       packing, gather, simd, tally
    scan      tiles, network, nearest, repeats, votes
    sieve     keys, products
    tree      keys
    ranking   keys
    wide      keys, pairs

Each way is compiled when a subset first takes it.
"""
