FROM python:3.11-slim

COPY pyproject.toml README.md LICENSE /source/
COPY lonscope /source/lonscope
RUN pip install --no-cache-dir /source && rm -r /source && mkdir --mode=1777 /state

# Scores of slow models and compiled kernels outlive a container in this volume.
ENV LONSCOPE_HOME=/state NUMBA_CACHE_DIR=/state/kernels MPLCONFIGDIR=/state/matplotlib
WORKDIR /files
ENTRYPOINT ["lonscope"]
CMD ["--help"]
