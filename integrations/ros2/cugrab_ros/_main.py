"""The program camera_node."""

import logging
import signal
import sys
from contextlib import ExitStack
from typing import Any

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

import cugrab

from ._driver import Driver


class _RosLog(logging.Handler):
    """Passes cugrab's warnings to the node's log."""

    def __init__(self, node: Any) -> None:
        super().__init__(logging.WARNING)
        self._log = node.get_logger()

    def emit(self, record: logging.LogRecord) -> None:
        self._log.warning(record.getMessage())


def main(arguments: list[str] | None = None) -> int:
    """Runs the node until a signal comes or the source ends. Returns the exit status."""
    signals: list[int] = []

    def restore(number: int, handler: Any) -> None:
        # After Ctrl-C, `launch` may send a second signal while the process is already ending.
        signal.signal(number, signal.SIG_IGN if signals else handler)

    with ExitStack() as cleanup:
        # rclpy's own handlers would shut the context down in the middle of a frame.
        for number in (signal.SIGINT, signal.SIGTERM):
            previous = signal.signal(number, lambda received, _: signals.append(received))
            cleanup.callback(restore, number, previous)
        context = rclpy.Context()
        try:
            rclpy.init(
                args=arguments, context=context, signal_handler_options=SignalHandlerOptions.NO
            )
            cleanup.callback(context.try_shutdown)
            # Any feature may be set while the node runs, so parameters need no declaration.
            node = rclpy.create_node("camera", context=context, allow_undeclared_parameters=True)
        except Exception as error:  # rclpy's errors for bad arguments share no other base.
            print(f"camera_node: {error}", file=sys.stderr)
            return 1
        cleanup.callback(node.destroy_node)
        handler = _RosLog(node)
        logging.getLogger("cugrab").addHandler(handler)
        cleanup.callback(logging.getLogger("cugrab").removeHandler, handler)
        executor = SingleThreadedExecutor(context=context)
        cleanup.callback(executor.shutdown)
        executor.add_node(node)
        try:
            driver = Driver(node, cleanup)
            # One thread takes turns, so a feature never changes in the middle of a frame.
            while not signals and driver.step():
                executor.spin_once(timeout_sec=0)
        except cugrab.Error as error:
            node.get_logger().fatal(str(error))
            return 1
    return 0
