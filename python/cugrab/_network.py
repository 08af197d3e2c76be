"""The addresses of GigE Vision cameras, and a simulated camera for other programs."""

import os
from collections.abc import Mapping

from . import _core
from ._camera import CameraInfo


def set_camera_address(camera: str, address: str, *, persistent: bool = False) -> CameraInfo:
    """Gives a GigE Vision camera an address such as "192.168.1.20/24", even on a wrong subnet.

    The address lasts until the camera restarts, unless it is `persistent`. Returns the camera as
    it is now listed. Raises InputError if the address is invalid or taken, and CameraError if the
    camera does not take it.
    """
    return CameraInfo(*_core.set_camera_address(camera, address, persistent))


class SimulatorServer:
    """Serves the camera "sim-gige" to any GigE Vision client, until it is closed.

    `address` is one of this machine's addresses, and the camera answers only on that interface.
    The `features` are set in order, at the start and after a simulated power cut.
    """

    def __init__(
        self,
        address: str = "127.0.0.1",
        *,
        features: Mapping[str, str | float | os.PathLike[str]] | None = None,
    ) -> None:
        texts = [(name, str(value)) for name, value in (features or {}).items()]
        server = _core.SimulatorServer.open(address, texts)
        self.info = CameraInfo(*server.info())
        self._server: _core.SimulatorServer | None = server

    def close(self) -> None:
        """Stops the camera, and frees its address."""
        self._server = None

    def __enter__(self) -> "SimulatorServer":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        state = "closed" if self._server is None else f"at {self.info.address}"
        return f"<cugrab.SimulatorServer {self.info.serial}, {state}>"
