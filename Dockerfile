# Three images: `hub` for a router or a producer, `worker`, and `gpu-worker`.
# Without buildx, Docker builds every stage above its target, so those with CUDA come last.
FROM debian:stable-slim AS system
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates curl
WORKDIR /source
COPY scripts/environment.sh scripts/
COPY .npmrc package.json package-lock.json ./

# What the compiler reads. A changed page of the manual or example then compiles nothing.
FROM system AS code
COPY . .
RUN rm -r docs/*.* examples

FROM system AS build
COPY environment.yml ./
RUN bash -euc 'source scripts/environment.sh; use_environment brood environment.yml; install_packages'
COPY --from=code /source ./
RUN ./run build
COPY docs docs
COPY examples examples
RUN ./run install /opt/hub --no-training && ./run install /opt/worker

FROM debian:stable-slim AS base
COPY --from=system /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
# A new volume takes the owner of the folder that it covers.
RUN useradd --uid 10001 --create-home brood \
 && install -d -o brood -g brood /cache /secrets /store /studies
ENV PATH=/opt/brood/bin:$PATH SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt XDG_CACHE_HOME=/cache
USER 10001
WORKDIR /home/brood
CMD ["brood", "--help"]

FROM base AS hub
COPY --from=build /opt/hub /opt/brood

FROM base AS worker
COPY --from=build /opt/worker /opt/brood

FROM system AS build-cuda
ENV CONDA_OVERRIDE_CUDA=12.9
COPY environment-cuda.yml ./
RUN bash -euc 'source scripts/environment.sh; use_environment cuda environment-cuda.yml; install_packages'
COPY --from=code /source ./
RUN ./run build-cuda
COPY docs docs
COPY examples examples
RUN ./run install /opt/worker --cuda

FROM base AS gpu-worker
COPY --from=build-cuda /opt/worker /opt/brood
