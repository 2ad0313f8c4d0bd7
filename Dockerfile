ARG BASE=python:3.11-slim

FROM ${BASE} AS build
RUN python3 -m venv /opt/pcascope
COPY requirements.txt /src/
RUN /opt/pcascope/bin/pip install --no-cache-dir --requirement /src/requirements.txt
COPY . /src/
RUN /opt/pcascope/bin/pip install --no-cache-dir --no-deps /src/

FROM ${BASE}
COPY --from=build /opt/pcascope /opt/pcascope
RUN useradd --uid 10001 --create-home pcascope && install -d -o pcascope -m 700 /data
ENV PATH=/opt/pcascope/bin:$PATH PCASCOPE_DATA_DIR=/data
USER 10001
VOLUME /data
EXPOSE 8050
# Without the empty ProxyHandler, the check would go through the http_proxy that Docker passes in.
HEALTHCHECK --start-period=30s CMD ["python", "-c", "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8050/healthz')"]
CMD ["pcascope", "serve", "--host", "0.0.0.0", "--port", "8050"]
