#include "gpu.h"

#include <stdio.h>
#include <stdlib.h>

void require(bool has_succeeded, const char *what) {
    if (!has_succeeded) {
        fprintf(stderr, "cannot %s: %s\n", what, SDL_GetError());
        exit(1);
    }
}

SDL_GPUCommandBuffer *begin_commands(SDL_GPUDevice *device) {
    SDL_GPUCommandBuffer *commands = SDL_AcquireGPUCommandBuffer(device);
    require(commands, "record commands");
    return commands;
}

void submit_and_wait(SDL_GPUDevice *device, SDL_GPUCommandBuffer *commands) {
    require(SDL_SubmitGPUCommandBuffer(commands) && SDL_WaitForGPUIdle(device), "run commands");
}

/* One copy between the host's memory and the GPU's. */
typedef struct {
    SDL_GPUDevice *device;
    SDL_GPUTransferBuffer *buffer;
    Uint32 size;
    SDL_GPUCommandBuffer *commands;
    SDL_GPUCopyPass *pass;
} Transfer;

static void copy_mapped(const Transfer *transfer, const void *from, void *to) {
    void *mapped = SDL_MapGPUTransferBuffer(transfer->device, transfer->buffer, false);
    require(mapped, "map a transfer buffer");
    SDL_memcpy(to ? to : mapped, from ? from : mapped, transfer->size);
    SDL_UnmapGPUTransferBuffer(transfer->device, transfer->buffer);
}

/* `uploaded` is NULL for a download. */
static Transfer begin_transfer(SDL_GPUDevice *device, Uint32 size, const void *uploaded) {
    SDL_GPUTransferBufferCreateInfo info = {
        .usage = uploaded ? SDL_GPU_TRANSFERBUFFERUSAGE_UPLOAD : SDL_GPU_TRANSFERBUFFERUSAGE_DOWNLOAD,
        .size = size,
    };
    Transfer transfer = {.device = device, .buffer = SDL_CreateGPUTransferBuffer(device, &info), .size = size};
    require(transfer.buffer, "create a transfer buffer");
    if (uploaded) copy_mapped(&transfer, uploaded, NULL);
    transfer.commands = begin_commands(device);
    transfer.pass = SDL_BeginGPUCopyPass(transfer.commands);
    return transfer;
}

/* `downloaded` is NULL for an upload. */
static void end_transfer(const Transfer *transfer, void *downloaded) {
    SDL_EndGPUCopyPass(transfer->pass);
    submit_and_wait(transfer->device, transfer->commands);
    if (downloaded) copy_mapped(transfer, NULL, downloaded);
    SDL_ReleaseGPUTransferBuffer(transfer->device, transfer->buffer);
}

SDL_GPUBuffer *create_buffer(SDL_GPUDevice *device, SDL_GPUBufferUsageFlags usage, const void *bytes, Uint32 size) {
    SDL_GPUBuffer *buffer = SDL_CreateGPUBuffer(device, &(SDL_GPUBufferCreateInfo){.usage = usage, .size = size});
    require(buffer, "create a buffer");
    Transfer transfer = begin_transfer(device, size, bytes);
    SDL_UploadToGPUBuffer(
        transfer.pass, &(SDL_GPUTransferBufferLocation){.transfer_buffer = transfer.buffer},
        &(SDL_GPUBufferRegion){.buffer = buffer, .size = size}, false);
    end_transfer(&transfer, NULL);
    return buffer;
}

void read_buffer(SDL_GPUDevice *device, SDL_GPUBuffer *buffer, void *bytes, Uint32 size) {
    Transfer transfer = begin_transfer(device, size, NULL);
    SDL_DownloadFromGPUBuffer(
        transfer.pass, &(SDL_GPUBufferRegion){.buffer = buffer, .size = size},
        &(SDL_GPUTransferBufferLocation){.transfer_buffer = transfer.buffer});
    end_transfer(&transfer, bytes);
}

SDL_GPUTexture *create_texture(
    SDL_GPUDevice *device, SDL_GPUTextureFormat format, SDL_GPUTextureUsageFlags usage, Uint32 side,
    const void *texels) {
    SDL_GPUTextureCreateInfo info = {
        .type = SDL_GPU_TEXTURETYPE_2D, .format = format, .usage = usage,
        .width = side, .height = side, .layer_count_or_depth = 1, .num_levels = 1,
    };
    SDL_GPUTexture *texture = SDL_CreateGPUTexture(device, &info);
    require(texture, "create a texture");
    if (texels) {
        Transfer transfer = begin_transfer(device, 4 * side * side, texels);
        SDL_UploadToGPUTexture(
            transfer.pass, &(SDL_GPUTextureTransferInfo){.transfer_buffer = transfer.buffer},
            &(SDL_GPUTextureRegion){.texture = texture, .w = side, .h = side, .d = 1}, false);
        end_transfer(&transfer, NULL);
    }
    return texture;
}

void read_texture(SDL_GPUDevice *device, SDL_GPUTexture *texture, Uint32 side, void *texels) {
    Transfer transfer = begin_transfer(device, 4 * side * side, NULL);
    SDL_DownloadFromGPUTexture(
        transfer.pass, &(SDL_GPUTextureRegion){.texture = texture, .w = side, .h = side, .d = 1},
        &(SDL_GPUTextureTransferInfo){.transfer_buffer = transfer.buffer});
    end_transfer(&transfer, texels);
}
