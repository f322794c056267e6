"""The samples in data/ show what they are there to show."""

from helpers.support import ROOT, CommandTest, command, generate


class Samples(CommandTest):
    def test_dbscan_separates_the_rings_and_kmeans_cannot(self):
        rings = ROOT / "data/rings.txt"
        labels = [line.split()[0] for line in rings.read_text().splitlines()]
        for script, argument, pairs in [("dbscan", 0.1, 2), ("kmeans", 2, 4)]:
            ids = self.output(script, rings, argument).split()
            self.assertEqual(len(set(zip(labels, ids))), pairs)

    def test_the_generator_is_seeded(self):
        done = self.launch(command("data/generators/labeled_rows", "rings", 400, 2, "--groups", 2))
        self.assertEqual(done.stdout, (ROOT / "data/rings.txt").read_text())
        self.assertNotEqual(*[list(generate("rings", 5, 2, seed=seed)) for seed in (1, 2)])
