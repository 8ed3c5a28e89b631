#!/bin/sh
# The image's health check: exits with 0 if the server at RESOLVENT_HOST:RESOLVENT_PORT is live.
case $RESOLVENT_HOST in
  0.0.0.0) host=127.0.0.1 ;;
  ::) host='[::1]' ;;
  *:*) host="[$RESOLVENT_HOST]" ;;
  *) host=$RESOLVENT_HOST ;;
esac

# TLS may be enabled by a command-line option, which this script cannot see, so it tries both
# schemes. The certificate is not verified: it is issued for the public name, and no token is sent.
for scheme in http https; do
  curl --fail --silent --show-error --insecure --noproxy '*' --max-time 3 --output /dev/null \
    "$scheme://$host:$RESOLVENT_PORT/healthz" && exit 0
done
exit 1
