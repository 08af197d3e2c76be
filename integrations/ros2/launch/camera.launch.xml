<launch>
  <arg name="guid" default="" description="The camera's serial number, name or address, or sim."/>
  <arg name="name" default="camera" description="The node's name, which starts each topic."/>
  <arg name="namespace" default="/" description="The node's namespace."/>
  <arg name="params_file" default="$(find-pkg-share cugrab_ros)/config/camera.yaml"
       description="A YAML file of the other parameters."/>
  <arg name="respawn" default="false" description="Whether to start the node again if it ends."/>

  <node pkg="cugrab_ros" exec="camera_node" name="$(var name)" namespace="$(var namespace)"
        output="screen" respawn="$(var respawn)" respawn_delay="2.0">
    <param from="$(var params_file)"/>
    <!-- A serial number stays text, with its leading zeros. -->
    <param name="guid" value="$(var guid)" type="str"/>
  </node>
</launch>
