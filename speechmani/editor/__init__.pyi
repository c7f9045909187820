from ._server import EditorServer as EditorServer
from ._session import Session as Session
