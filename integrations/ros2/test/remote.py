"""The node in a process of its own, seen as any other ROS program sees it."""

import pathlib
import signal
import subprocess
import time

import numpy as np
import rclpy
import yaml
from ament_index_python import get_package_prefix
from rcl_interfaces.srv import GetParameters, SetParametersAtomically
from rclpy.parameter import Parameter, parameter_value_to_python

PREFIX = pathlib.Path(get_package_prefix("cugrab_ros"))
SMALL = {"Width": 64, "Height": 48}

CALIBRATION = """image_width: 64
image_height: 48
camera_name: narrow_stereo
camera_matrix:
  rows: 3
  cols: 3
  data: [ 70.5,   0.     , 31.5,
           0.     , 71., 23.5,
           0.     ,   0.     ,   1.     ]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [-0.25, 0.125, 1e-05, 0, 0]
rectification_matrix:
  rows: 3
  cols: 3
  data: [1, 0, 0, 0, 1, 0, 0, 0, 1]
projection_matrix:
  rows: 3
  cols: 4
  data: [68, 0, 31, -4, 0, 69, 23, 0, 0, 0, 1, 0]
"""


def write(name, text):
    pathlib.Path(name).write_text(text)
    return name


def node_arguments(name, parameters):
    file = write(f"{name}.yaml", yaml.safe_dump({"/**": {"ros__parameters": parameters}}))
    return ["--ros-args", "-r", f"__node:={name}", "--params-file", file]


def pixels(image, dtype=np.uint8):
    assert len(image.data) == image.step * image.height
    return np.frombuffer(image.data, dtype).reshape(image.height, -1)


def nanoseconds(message):
    return message.header.stamp.sec * 10**9 + message.header.stamp.nanosec


def readings(report):
    return {item.key: item.value for item in report.status[0].values}


class RemoteNode:
    def __init__(self, there, name, parameters):
        self.name = name
        self.log = pathlib.Path(f"{name}.log")
        arguments = node_arguments(name, {"guid": "sim", "device": "cpu", **parameters})
        with self.log.open("w") as log:
            program = PREFIX / "lib/cugrab_ros/camera_node"
            self.process = subprocess.Popen([*there, program, *arguments], stdout=log, stderr=log)
        self.listener = rclpy.create_node(f"{name}_listener")
        self._setter = self.listener.create_client(
            SetParametersAtomically, f"/{name}/set_parameters_atomically"
        )
        self._getter = self.listener.create_client(GetParameters, f"/{name}/get_parameters")

    def subscribe(self, topic, message_type):
        """Returns the list that the topic's messages go into, once the publisher is there."""
        messages = []
        topic = topic if topic.startswith("/") else f"/{self.name}/{topic}"
        subscription = self.listener.create_subscription(message_type, topic, messages.append, 50)
        self.wait(subscription.get_publisher_count)
        return messages

    def wait(self, condition):
        deadline = time.monotonic() + 30
        while not (result := condition()):
            assert time.monotonic() < deadline, self.log.read_text()
            assert self.process.poll() in (None, 0), self.log.read_text()
            rclpy.spin_once(self.listener, timeout_sec=0.02)
        return result

    def next(self, messages, condition=lambda _: True):
        messages.clear()
        return self.wait(lambda: next(filter(condition, messages), None))

    def set(self, values):
        """Returns the reason for a refusal, or None."""
        parameters = [Parameter(k, value=v).to_parameter_msg() for k, v in values.items()]
        request = SetParametersAtomically.Request(parameters=parameters)
        result = self._call(self._setter, request).result
        return None if result.successful else result.reason

    def get(self, name):
        (value,) = self._call(self._getter, GetParameters.Request(names=[name])).values
        return parameter_value_to_python(value)

    def stop(self, number=signal.SIGINT):
        """Repeats the signal, as a terminal and `launch` together do."""
        deadline = time.monotonic() + 20
        while self.process.poll() is None and time.monotonic() < deadline:
            self.process.send_signal(number)
            time.sleep(0.01)
        assert self.process.poll() == 0, self.log.read_text()
        assert "Traceback" not in self.log.read_text()

    def close(self):
        self.process.kill()
        self.process.wait()
        self.listener.destroy_node()

    def _call(self, client, request):
        self.wait(client.service_is_ready)
        future = client.call_async(request)
        self.wait(future.done)
        return future.result()
