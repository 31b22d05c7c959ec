"""Model score against time for each search algorithm, on one thread.

python tools/benchmark_search.py MODEL TEXT [--beams 25 100 400] [--algorithms cube screen] [--thresholds 3]
"""

import argparse
import time
from dataclasses import replace
from itertools import product

import numpy as np

import smt
from smt.decode import Decoder
from smt.experiment.lines import Lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("text")
    parser.add_argument("--algorithms", nargs="+", default=["cube", "screen", "refine"])
    parser.add_argument("--beams", nargs="+", type=int, default=[25, 100, 400, 1600])
    parser.add_argument("--thresholds", nargs="+", type=float, help="default: the model's")
    arguments = parser.parse_args()

    model = smt.load(arguments.model)
    tokens = model.pipeline.analyse(Lines.of(arguments.text, ""))
    sentences = [item.sentence for item in model.pipeline.prepare(tokens)]
    usual = model.decoder.settings
    list(model.with_search(beam=1).decoder.decode(sentences))  # maps the model's pages, so that no run pays for it
    print("algorithm  threshold   beam  CPU seconds  tokens/s  mean score")
    for algorithm, threshold, beam in product(
        arguments.algorithms, arguments.thresholds or [usual.threshold], arguments.beams
    ):
        settings = replace(usual, algorithm=algorithm, threshold=threshold, beam=beam)
        started = time.process_time()
        decoder = Decoder(model.features, model.decoder.weights, settings)
        score = np.mean([float(found.scores[0]) for found in decoder.decode(sentences, threads=1)])
        seconds = time.process_time() - started
        speed = len(tokens.surface.ids) / seconds
        print(f"{algorithm:9}  {threshold:9g}  {beam:5}  {seconds:11.2f}  {speed:8.0f}  {score:10.4f}", flush=True)


if __name__ == "__main__":
    main()
