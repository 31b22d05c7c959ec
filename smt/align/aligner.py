"""Training an aligner by EM, and aligning with it."""

from dataclasses import dataclass

import numpy as np

from smt.align.lexicon import Counts, Lexicon
from smt.align.models import STAGES
from smt.align.pairs import Alignment, Pairs
from smt.align.passes import Chain, Passes
from smt.align.settings import AlignSettings
from smt.align.stems import Stemmer
from smt.arrays import Bools, Doubles, Offsets
from smt.corpus.links import Links
from smt.corpus.text import Text
from smt.corpus.vocabulary import Vocabulary
from smt.work import IN_MEMORY, Progress, Workspace, silent

DEFAULTS = AlignSettings()
_SHARE_OF_TYPICAL = 0.5
_LEAST_TYPICAL = 1.0


@dataclass(frozen=True)
class Aligner:
    """What training learns. The lists of two are for the source and the target, or the forward and reverse models."""

    settings: AlignSettings
    stemmers: list[Stemmer | None]
    vocabularies: list[Vocabulary]
    frequencies: list[Offsets]
    counts: Counts
    parameters: list[list[Doubles]]
    """For each stage of the schedule, its two models'."""

    def align(
        self,
        source: Text,
        target: Text,
        *,
        threads: int | None = None,
        workspace: Workspace = IN_MEMORY,
        progress: Progress = silent,
    ) -> Alignment:
        """Align any pairs, without learning from them. A pair's result does not depend on the others."""
        vocabularies = [Vocabulary(vocabulary) for vocabulary in self.vocabularies]
        pairs = Pairs((source, target), self.stemmers, vocabularies, workspace, threads)
        lexicon = Lexicon(vocabularies, self.frequencies, self.settings.smoothing)
        table = np.empty((len(pairs.entries.sources), 2), np.float32)
        lexicon.fill(table, self.counts.at(pairs.entries), self.counts)
        return Passes(pairs, table, workspace, threads, progress, 1).link(
            self.chains(lexicon), self.settings.symmetrize
        )

    def chains(self, lexicon: Lexicon) -> list[Chain]:
        """Each direction's stages that have parameters."""
        stages = list(zip(self.settings.schedule, self.parameters, strict=False))
        return [
            [(STAGES[name](*words, self.settings.smoothing), parameters[number]) for (name, _), parameters in stages]
            for number, words in enumerate(lexicon.directions)
        ]


def train_aligner(
    source: Text,
    target: Text,
    settings: AlignSettings = DEFAULTS,
    *,
    threads: int | None = None,
    workspace: Workspace = IN_MEMORY,
    progress: Progress = silent,
) -> tuple[Aligner, Alignment]:
    """An aligner, and its alignment of the pairs that it learnt from. A pair that repeats counts once."""
    stemmers = [Stemmer.learn(text) if settings.stems else None for text in (source, target)]
    vocabularies = [Vocabulary(), Vocabulary()]
    pairs = Pairs((source, target), stemmers, vocabularies, workspace, threads)
    lexicon = Lexicon(vocabularies, pairs.frequencies, settings.smoothing)
    counts = Counts.from_cooccurrence(pairs.entries)
    aligner = Aligner(settings, stemmers, vocabularies, pairs.frequencies, counts, [])
    table = np.empty(counts.values.shape, np.float32)
    total = 1 + sum(iterations for _, iterations in settings.schedule)
    passes = Passes(pairs, table, workspace, threads, progress, total)
    lexicon.fill(table, counts, counts)
    for name, iterations in settings.schedule:
        _train_stage(aligner, lexicon, passes, name, iterations)
    return aligner, passes.link(aligner.chains(lexicon), settings.symmetrize)


def _train_stage(aligner: Aligner, lexicon: Lexicon, passes: Passes, name: str, iterations: int) -> None:
    """Add the parameters of a stage to `aligner`, and bring its counts and the table of `passes` up to date."""
    stages = [STAGES[name](*direction, aligner.settings.smoothing) for direction in lexicon.directions]
    agreement = STAGES[name].agreement if aligner.settings.agreement else 0
    parameters = [stage.initial() for stage in stages]
    aligner.parameters.append(parameters)
    for _ in range(iterations):
        model_counts = passes.count(aligner.chains(lexicon), agreement, aligner.counts.values)
        parameters[:] = [stage.maximise(*both) for stage, *both in zip(stages, parameters, model_counts, strict=True)]
        lexicon.fill(passes.table, aligner.counts, aligner.counts)


def align(
    source: Text,
    target: Text,
    settings: AlignSettings = DEFAULTS,
    *,
    threads: int | None = None,
    workspace: Workspace = IN_MEMORY,
    progress: Progress = silent,
) -> Links:
    """The links of each sentence pair, learnt from these pairs alone."""
    return train_aligner(source, target, settings, threads=threads, workspace=workspace, progress=progress)[1].links


def misaligned(
    source: Text,
    target: Text,
    aligner: Aligner | None = None,
    *,
    threads: int | None = None,
    progress: Progress = silent,
) -> Bools:
    """Which pairs do not seem to be translations, to `aligner` or one trained on them. Those with an empty side too."""
    if aligner:
        return aligner.align(source, target, threads=threads, progress=progress).scores < 0
    # Training fits the bad pairs too, so they score above 0 and stand out only against the others.
    scores = train_aligner(source, target, threads=threads, progress=progress)[1].scores
    usable = scores[np.isfinite(scores)]
    typical = np.median(usable) if len(usable) else 0
    # A corpus too small to learn from scores low throughout, and says nothing against any pair.
    return scores < _SHARE_OF_TYPICAL * typical if typical > _LEAST_TYPICAL else np.isinf(scores)
