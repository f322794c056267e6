"""The usual mistakes, and what to tell a student about each.

A sentence says only what the evidence shows. Where several causes fit, it gives the symptom, and
then the causes as examples.

To add a mistake, give it a sentence here and a program in wrong_programs.py. The tests then check
that some case catches it, and that it is told apart from the others.
"""

SENTENCES = {
    # Any job
    "does-not-end": (
        "The program does not end in time. Look for an endless loop, or for work that is repeated."
    ),
    # Ids
    "splits-at-single-spaces": (
        "Rows with tabs or runs of spaces fail, and pass once those are single spaces. Split rows "
        "at any run of spaces and tabs."
    ),
    "label-is-taken-for-a-comment": (
        "Rows that start with # are skipped. The input has no comments: #1 is a label."
    ),
    "prints-the-expected-output": (
        "The program prints the .out file beside its input. It must work out the ids."
    ),
    "ids-among-other-text": (
        "The ids are right, but among other text. Print one id to a line, and all else on "
        "standard error."
    ),
    "groups-under-other-numbers": (
        "The groups are right, but under other numbers. In k-means, cluster j starts from row j. "
        "In DBSCAN, clusters go in the order of their first core points. Both count from 0."
    ),
    # k-means
    "start-is-random": (
        "Two runs on one input give different ids, as they do from a random start. Start from the "
        "first K rows."
    ),
    "start-is-from-other-rows": (
        "Where K is the number of rows, the ids are not 0, 1, 2..., as with a start from seeded "
        "random rows or from the last rows. Center j must start at row j."
    ),
    "tie-goes-to-higher-id": "A tie goes to the higher id. Compare distances with <, not <=.",
    "tied-point-stays-put": "A tied point stays in its cluster. It must go to the lowest id.",
    "near-tie-taken-for-a-tie": "Distances that nearly tie count as equal. Compare them exactly.",
    "stops-after-too-few-passes": "The run stops after about 100 passes. Allow 1,000 or more.",
    "stops-at-a-tolerance": (
        "The run stops early where the centers move little, as with a tolerance. Stop only when no "
        "id changes."
    ),
    "stops-before-it-settles": (
        "The ids are those of an earlier pass than the last: the run stops early, or the centers "
        "stop moving. Assign the points and move the centers to their means until no id changes."
    ),
    "first-pass-counts-as-no-change": (
        "The run stops if the first pass gives each point the id 0, as when the ids start as zeros "
        "and a flag notes any change. Start the ids at -1."
    ),
    "empty-cluster-is-nan": (
        "It fails where a cluster is empty, as when its mean is taken as 0 / 0 or it is dropped. "
        "An empty cluster must keep its center and its id."
    ),
    "empty-cluster-moves-to-zero": "An empty cluster's center moves to 0. It must stay put.",
    "centers-alias-their-rows": (
        "The centers are the starting rows themselves, so moving a center changes a point. "
        "Start from copies."
    ),
    "ids-start-at-one": "The ids start at 1. They must start at 0.",
    "ids-are-renumbered": (
        "The groups are right, but numbered in the order of their first rows. A cluster keeps the "
        "id of its starting center."
    ),
    "start-skips-equal-rows": "The start skips equal rows. Take the first K rows as they are.",
    "centers-move-within-a-pass": "Centers move within a pass. Assign all the points first.",
    "distance-is-not-euclidean": "The distance adds absolute differences. Add their squares.",
    "floats-in-place-of-doubles": (
        "Digits are lost, as when values, distances or means are rounded or held as 32-bit floats. "
        "Use doubles."
    ),
    "label-is-a-coordinate": "The label is read as a coordinate. Skip each row's first field.",
    # DBSCAN
    "order-is-random": (
        "Two runs on one input give different ids, as when the points are visited in a random "
        "order or in that of a set. Visit them in the order of the file."
    ),
    "noise-is-not-minus-one": (
        "The clusters are right, but noise is not printed as -1. Print -1 for noise, and count the "
        "clusters from 0 in the order of their first core points."
    ),
    "eps-is-exclusive": "Points exactly EPS apart are not neighbors. Compare with <=, not <.",
    "eps-is-compared-with-the-square": "EPS is compared with the squared distance. Take the root.",
    "point-is-not-its-own-neighbor": (
        "A core point needs one neighbor too many. Count the point itself, and compare with >=."
    ),
    "duplicates-count-once": "Equal points count as one neighbor. Each copy counts.",
    "min-pts-is-too-low": "MinPts is one too low. It is the number of dimensions plus 1.",
    "min-pts-ignores-the-dimensions": "MinPts is always 3. It is the number of dimensions plus 1.",
    "numbered-by-first-row-not-first-core": (
        "The groups are right, but numbered by their first rows. Go by their first core points."
    ),
    "later-cluster-steals-a-border-point": (
        "A later cluster takes over a border point. The point keeps the lowest id."
    ),
    "grows-through-a-border-point": "Clusters grow through border points. Only core points spread.",
    "early-noise-stays-noise": "A point once taken for noise stays so. It can still be a border.",
    "stops-growing-after-one-step": (
        "A cluster takes only its first core point's neighbors. Grow it from each core point."
    ),
    # Reports
    "report-has-nan": (
        "The report has NaN, as when an empty cluster's mean is taken as 0 / 0. An empty cluster "
        "must keep its center."
    ),
    "center-is-not-the-mean": (
        "A center is not its members' mean. Either the mean is worked out or printed wrongly, or "
        "the run stops early, or the centers and the ids are from different passes, runs or "
        "data, such as a reference set."
    ),
    "point-is-not-at-its-nearest": (
        "A point is not at its nearest center. Either the run stops while ids still change, or the "
        "distance is not Euclidean, or the search for the least distance is wrong."
    ),
    "wcss-is-not-squared": "The WCSS adds up distances. It must add up their squares.",
    "points-out-of-order": "The points are out of order. Print them in the order of the input.",
    "points-are-not-the-inputs": (
        "The points printed are not the input's. Keep the data apart from centers, scaled copies "
        "and reference sets, and read each value as a double."
    ),
    "start-is-not-random": "The run always starts from the same rows. Draw K rows at random.",
    "start-is-not-from-rows": (
        "Where K is the number of rows, some row has no center of its own, as when the run starts "
        "from random points or random groups. Start from K different rows."
    ),
    "one-center-has-all-points": (
        "One center has all the points. Either the others start far from every row, or the search "
        "for the nearest center always gives the same one."
    ),
    "centers-coincide": (
        "Two centers coincide. Either they start from the same row, or they are one list, as with "
        "[[0] * d] * k. Give each a list of its own, copied from a different row."
    ),
    "best-run-is-not-kept": (
        "The report is true, but its WCSS is not the lowest. Either there are too few runs, or "
        "they start alike, or the best is not the one printed. Keep the lowest WCSS of 10 runs "
        "from new random rows. A single miss can be chance: grade again."
    ),
    # The gap statistic
    "always-the-largest-k": (
        "The largest k always wins, as when the WCSS alone decides or the last k tried is printed. "
        "Take the largest gap: the reference sets' mean log WCSS, less the data's."
    ),
    "never-one-cluster": (
        "k is wrong just where it should be 1, as when the search starts at 2. Try every k from 1."
    ),
    "never-the-largest-k": (
        "k is wrong just where it should be K, as when the search ends before K. Try K too."
    ),
    "reference-sets-reach-to-zero": (
        "k is wrong only where the data lie far from 0, as when a column's range is taken to start "
        "or end at 0. Draw the reference sets between each column's minimum and maximum."
    ),
    "reference-sets-ignore-the-ranges": (
        "k is too large only where the columns have unequal ranges, as when the reference sets are "
        "drawn in a cube or a formula stands in for them. Draw each column between its own minimum "
        "and maximum."
    ),
    "ranges-depend-on-the-order": (
        "k is too large only where the rows are sorted, as when the loop that finds a column's "
        "minimum and maximum ends with the last row's value. Check both ends of each range."
    ),
    "search-ends-where-the-gap-falls": (
        "k is too small only where the gap falls before its largest value, as when the search ends "
        "at the first fall. Try every k up to K on the input's points, and take the largest gap."
    ),
}
