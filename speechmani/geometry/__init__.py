"""The shape of a cloud of points: neighbours, graphs, spectra, dimension and homology.

`__all__` is the public interface. The other names in ``__init__.pyi`` are for speechmani itself.
"""

import lazy_loader

__getattr__, __dir__, _ = lazy_loader.attach_stub(__name__, __file__)

__all__ = [
    "CheegerCut",
    "Curvature",
    "DimensionProfile",
    "Persistence",
    "Spectrum",
    "betti_numbers",
    "cheeger_cut",
    "chord_bound",
    "connected_components",
    "curvature",
    "dimension_profile",
    "geodesic_distances",
    "graph_laplacian",
    "intrinsic_dimension",
    "laplace_beltrami_spectrum",
    "local_dimension",
    "nerve_betti_numbers",
    "persistence",
    "reach",
    "sample_bound",
    "similarity_graph",
    "tangent_spaces",
]
