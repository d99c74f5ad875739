FROM python:3.13-slim AS build
ARG EXTRA_PACKAGES
ARG PIP_EXTRA_INDEX_URL
COPY . /source
RUN python -m venv /opt/grader \
    && /opt/grader/bin/pip install --no-cache-dir --constraint /source/constraints.txt "/source[science]" $EXTRA_PACKAGES

FROM python:3.13-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libseccomp2 \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 grader \
    && useradd --uid 10001 --gid grader --create-home grader \
    && install --directory --owner grader --group grader --mode 700 /data
COPY --from=build /opt/grader /opt/grader
# The base image has no bytecode for the standard library, and a read-only root could never keep any.
RUN python -m compileall -q -x '/(site-packages|test)/' /usr/local/lib/python3.13
ENV PATH=/opt/grader/bin:$PATH GRADER_DATA_DIR=/data GRADER_IN_IMAGE=1 PYTHONUNBUFFERED=1
USER 10001:10001
EXPOSE 8000
CMD ["grader", "serve", "--host", "0.0.0.0", "--port", "8000"]
