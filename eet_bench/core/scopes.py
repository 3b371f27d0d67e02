"""Which data a built-in part is meant for."""

from eet_bench.core.parts import Part
from eet_bench.core.samples import Samples


class ForIndependentValues(Part):
    def fits(self, samples: Samples) -> bool:
        return samples.kind == "real" and not samples.paired


class ForPairedValues(Part):
    def fits(self, samples: Samples) -> bool:
        return samples.kind == "real" and samples.paired
