"""A ROS 2 node for cugrab. Its interface is the program camera_node, and not these modules."""
