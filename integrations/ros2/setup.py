from glob import glob
from xml.etree import ElementTree

from setuptools import setup

NAME = "cugrab_ros"

setup(
    name=NAME,
    version=ElementTree.parse("package.xml").findtext("version"),
    packages=[NAME],
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/config", glob("config/*.yaml")),
        (f"share/{NAME}/launch", glob("launch/*.xml")),
    ],
    entry_points={"console_scripts": [f"camera_node = {NAME}._main:main"]},
)
