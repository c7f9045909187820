"""Learn a language's sounds from a few labels and many unlabelled recordings.

The public interface is what ``__all__`` lists here and in the packages that it names. Every other
package is internal.
"""

import lazy_loader

__version__ = "0.1.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
