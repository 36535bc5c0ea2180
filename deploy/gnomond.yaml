# Settings of gnomond. Each line that is commented out shows a default or an example.
# Relative paths start from this file's folder. Check it with: gnomond --config FILE --check
format: 1

# demo, push, a recording, pictures, a video file, a stream's URL, v4l2:DEVICE or usb:VID:PID
source: demo
#rig: square-rig.yaml
#loop: false

# gRPC. Any address but loopback needs `tls`. Each camera needs a port of its own.
listen: 127.0.0.1:50551
#tls:
#  authority: tls/authority.crt
#  certificate: tls/daemon.crt
#  key: tls/daemon.key

# Every client gets the light. These may do more: with `tls` by their certificate's common name, and without
# it by their local user, besides the daemon's user, root and the group gnomon.
#clients:
#  frames: [studio]
#  control: [studio]
#  push: []

# Estimates as JSON, and never a picture. Off unless `listen` is given.
#http:
#  listen: 127.0.0.1:8551
#  allow_origins: [https://ar.example.org]

# The light as OSC over UDP, for unreal, unity, unity-hdrp, touchdesigner, three.js or filament. Off unless
# `send` is given.
#osc:
#  send: [127.0.0.1:8000]
#  convention: unreal
#  max_rate: 30
#  smoothing: 0
#  relative: false

# For Prometheus, on loopback only. Off unless `listen` is given.
#metrics:
#  listen: 127.0.0.1:9551

#limits:
#  estimate_subscribers: 2000
#  frame_subscribers: 16
#  http_streams: 100

# The learned scene of a live camera. The folder defaults to the unit's, or to ~/.local/state/gnomon.
#state:
#  save: true
#  folder: /var/lib/gnomon/square

#verbose: false
