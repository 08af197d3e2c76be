# The launch file's default parameters. Copy this file, and name your copy in params_file.
/**:
  ros__parameters:
    queue: ordered
    diagnostic_publish_rate: 1.0
    # frame_id: camera_optical_frame
    # camera_info_urls: [file:///etc/cameras/left.yaml]
    # pipeline: "preview: resize width=640 height=360"
    # ImageFormatControl:
    #   PixelFormat: BayerRG8
    # AcquisitionControl:
    #   ExposureTime: 2000.0
    #   AcquisitionFrameRate: 30.0
