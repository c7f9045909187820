from ._realigner import Aligner as Aligner
from ._server import EditorServer as EditorServer
from ._session import Models as Models
from ._session import Session as Session
