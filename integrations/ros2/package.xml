<?xml version="1.0"?>
<package format="3">
  <name>cugrab_ros</name>
  <version>0.3.0</version>
  <description>Publishes a camera's images and the results of a cugrab pipeline.</description>
  <maintainer email="maintainers@cugrab.invalid">The cugrab maintainers</maintainer>
  <license>The same terms as cugrab</license>

  <!-- The Python package cugrab has no rosdep key, so install it with pip. -->
  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>launch_xml</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>vision_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
