# From the repository's root:
#   docker build -f container/Dockerfile -t headrace .
#   docker build -f container/Dockerfile -t my-flow --build-context extensions=./processors .
ARG BASE=python:3.13-slim-bookworm
ARG BUILDER=rust:1-bookworm

FROM ${BUILDER} AS build
RUN apt-get update && apt-get install --yes --no-install-recommends python3-pip
COPY . /source
RUN python3 -m pip wheel --no-deps --wheel-dir /built /source

# `--build-context wheel=DIR` takes a wheel that is already built.
FROM scratch AS wheel
COPY --from=build /built/ /

# `--build-context extensions=DIR` takes a folder of Python processors.
FROM scratch AS extensions

FROM ${BASE}
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates git && rm -rf /var/lib/apt/lists/*
# What database drivers and built-in services would install on first use, such as "pymysql[rsa]==1.2.* redis==8.*".
ARG PACKAGES=""
RUN --mount=type=bind,from=wheel,target=/wheel \
    python3 -m venv /opt/headrace/venv && /opt/headrace/venv/bin/pip install --no-cache-dir /wheel/*.whl ${PACKAGES}
ENV PATH=/opt/headrace/venv/bin:$PATH \
    HEADRACE_ENVIRONMENTS=/opt/headrace/environments \
    HEADRACE_HOST=0.0.0.0

# Built-in processors that install packages, such as "ConsumeKafka PutS3Object TransformXml".
ARG BUILT_IN=""
COPY --from=extensions / /opt/headrace/extensions/
RUN UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1 \
    headrace stateless BakeEnvironments ${BUILT_IN} --extensions /opt/headrace/extensions \
    && useradd --uid 10001 --create-home headrace

USER 10001
WORKDIR /home/headrace
EXPOSE 8080
ENTRYPOINT ["headrace", "stateless", "--extensions", "/opt/headrace/extensions"]
# OpenWhisk starts an action's image with no arguments.
CMD ["RunOpenwhiskActionServer", "8080"]
