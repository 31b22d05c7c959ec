"""From a checked moses.ini to a decoder."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from smt.corpus.vocabulary import Vocabulary
from smt.decode import Decoder, LogLinearModel, features
from smt.decode.decoder import weight_scale
from smt.moses import cache
from smt.moses.compiler import TextFile
from smt.moses.configuration import Configuration
from smt.moses.feature_lines import GENERATION, LM, UNKNOWN_PENALTY, FeatureLine
from smt.moses.kenlm_feature import KenLM, is_binary
from smt.work import Progress, silent

_COUNTS = {
    UNKNOWN_PENALTY: features.UnknownPenalty,
    "WordPenalty": features.WordPenalty,
    "PhrasePenalty": features.PhrasePenalty,
    "Distortion": features.Distortion,
}


@dataclass(frozen=True)
class MosesModel:
    """Features have the ini's names, and words are spelt as its files spell them."""

    configuration: Configuration
    decoder: Decoder
    source: Sequence[Vocabulary]
    target: Sequence[Vocabulary]


def load_model(configuration: Configuration, *, threads: int | None = None, progress: Progress = silent) -> MosesModel:
    search = configuration.search()
    files = {line.name: _file(line, configuration) for line in configuration.features if line.path}
    texts = {name: file for name, file in files.items() if file.kind != LM or not is_binary(file.path)}
    factors = len(configuration.source_factors), len(configuration.target_factors)
    compiled = cache.compiled(list(texts.values()), *factors, threads, progress)
    read = dict(zip(texts, compiled.features, strict=True))

    def feature(line: FeatureLine) -> features.Feature:
        if line.kind in _COUNTS:
            return _COUNTS[line.kind](line.name)
        if line.name not in read:
            return KenLM.load(line.name, files[line.name].path, files[line.name].outputs[0])
        if isinstance(step := read[line.name], features.Step):
            return replace(step, name=line.name, limit=search.step_limit if line.kind == GENERATION else line.limit)
        return replace(read[line.name], name=line.name)

    model = LogLinearModel(list(map(feature, configuration.features)), configuration.paths, *factors)
    weights = model.weights(configuration.weights)
    decoder = Decoder(model, weights, replace(search, threshold=search.threshold / weight_scale(model, weights)))
    return MosesModel(configuration, decoder, compiled.source, compiled.target)


def _file(line: FeatureLine, configuration: Configuration) -> TextFile:
    source, target = configuration.source_factors, configuration.target_factors
    inputs = tuple(map((target if line.kind == GENERATION else source).index, line.inputs))
    path = line.file(configuration.parameters.ini)
    return TextFile(line.kind, path, inputs, tuple(map(target.index, line.outputs)), line.size, line.reordering)
