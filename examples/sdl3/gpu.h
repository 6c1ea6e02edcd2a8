/* Moves bytes to and from the GPU. Nothing here concerns shaders. Each function exits if SDL fails. */
#ifndef GPU_H
#define GPU_H

#include <SDL3/SDL.h>

void require(bool has_succeeded, const char *what);

SDL_GPUCommandBuffer *begin_commands(SDL_GPUDevice *device);
void submit_and_wait(SDL_GPUDevice *device, SDL_GPUCommandBuffer *commands);

SDL_GPUBuffer *create_buffer(SDL_GPUDevice *device, SDL_GPUBufferUsageFlags usage, const void *bytes, Uint32 size);
void read_buffer(SDL_GPUDevice *device, SDL_GPUBuffer *buffer, void *bytes, Uint32 size);

/* Textures are square, with four bytes for each texel. `texels` may be NULL for a new one. */
SDL_GPUTexture *create_texture(
    SDL_GPUDevice *device, SDL_GPUTextureFormat format, SDL_GPUTextureUsageFlags usage, Uint32 side,
    const void *texels);
void read_texture(SDL_GPUDevice *device, SDL_GPUTexture *texture, Uint32 side, void *texels);

#endif
