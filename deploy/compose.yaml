# docs/operation.md says how to use this.
name: bugbot
services:
  bugbot:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args:
        # The Debian packages that your project's tests need, such as "golang" or "python3-venv chromium".
        PACKAGES: ""
    restart: unless-stopped
    init: true
    stop_grace_period: 30s
    volumes:
      - home:/var/lib/bugbot
    cap_drop: [ALL]
    security_opt:
      - no-new-privileges:true
      # Docker's defaults forbid what bubblewrap does: making a user namespace, mounting, and a fresh /proc.
      - seccomp=unconfined
      - apparmor=unconfined
      - systempaths=unconfined
volumes:
  home:
