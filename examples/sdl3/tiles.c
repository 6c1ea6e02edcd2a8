/* Computes a relief map and draws it on three tiles, off screen, through SDL's GPU API.
 *
 *     tiles PACK [PICTURE.bmp]
 */
#include <SDL3/SDL_main.h>
#include <stdio.h>
#include <stdlib.h>

#include "gpu.h"
#include "shadercc_pack.h"
#include "shaders.h"

enum { MAP_SIDE = 64, PICTURE_SIDE = 256 };

/* What the header says about one target. Slots are the same on all targets, but counts need not be. */
typedef struct {
    SDL_GPUShaderFormat format;
    const char *name, *suffix; /* of the target in the pack, and of the kind of code that SDL takes */
    SDL_GPUComputePipelineCreateInfo relief;
    SDL_GPUShaderCreateInfo vertex, fragment;
} Target;

#define COMPUTE_INFO(PROGRAM, TARGET) { \
    .entrypoint = PROGRAM##_##TARGET##_COMPUTE_ENTRY_POINT, \
    .num_samplers = PROGRAM##_##TARGET##_COMPUTE_NUM_SAMPLERS, \
    .num_readonly_storage_textures = PROGRAM##_##TARGET##_COMPUTE_NUM_STORAGE_TEXTURES, \
    .num_readonly_storage_buffers = PROGRAM##_##TARGET##_COMPUTE_NUM_STORAGE_BUFFERS, \
    .num_readwrite_storage_textures = PROGRAM##_##TARGET##_COMPUTE_NUM_READWRITE_STORAGE_TEXTURES, \
    .num_readwrite_storage_buffers = PROGRAM##_##TARGET##_COMPUTE_NUM_READWRITE_STORAGE_BUFFERS, \
    .num_uniform_buffers = PROGRAM##_##TARGET##_COMPUTE_NUM_UNIFORM_BUFFERS, \
    .threadcount_x = PROGRAM##_WORKGROUP_SIZE_X, \
    .threadcount_y = PROGRAM##_WORKGROUP_SIZE_Y, \
    .threadcount_z = PROGRAM##_WORKGROUP_SIZE_Z}

#define SHADER_INFO(PROGRAM, TARGET, STAGE) { \
    .entrypoint = PROGRAM##_##TARGET##_##STAGE##_ENTRY_POINT, \
    .stage = SDL_GPU_SHADERSTAGE_##STAGE, \
    .num_samplers = PROGRAM##_##TARGET##_##STAGE##_NUM_SAMPLERS, \
    .num_storage_textures = PROGRAM##_##TARGET##_##STAGE##_NUM_STORAGE_TEXTURES, \
    .num_storage_buffers = PROGRAM##_##TARGET##_##STAGE##_NUM_STORAGE_BUFFERS, \
    .num_uniform_buffers = PROGRAM##_##TARGET##_##STAGE##_NUM_UNIFORM_BUFFERS}

#define INFOS(TARGET) \
    COMPUTE_INFO(RELIEF, TARGET), SHADER_INFO(TILES, TARGET, VERTEX), SHADER_INFO(TILES, TARGET, FRAGMENT)

static const Target targets[] = {
    {SDL_GPU_SHADERFORMAT_SPIRV, "vulkan", "spv", INFOS(VULKAN)},
    {SDL_GPU_SHADERFORMAT_MSL, "metal", "metal", INFOS(METAL)},
    {SDL_GPU_SHADERFORMAT_DXIL, "d3d12", "dxil", INFOS(D3D12)},
};

typedef struct {
    shadercc_pack pack;
    SDL_GPUDevice *device;
    const Target *target;
} Renderer;

static void require_pack(shadercc_pack_status status) {
    if (status) {
        fprintf(stderr, "cannot use the pack: %s\n", shadercc_pack_message(status));
        exit(1);
    }
}

static shadercc_pack_shader find(const shadercc_pack *pack, const Target *target, const char *name, const char *stage) {
    shadercc_pack_shader shader;
    require_pack(shadercc_pack_find(pack, name, stage, NULL, target->name, &shader));
    return shader;
}

/* Offers SDL the formats that the pack has, and takes the target for the device that SDL chooses. */
static void create_device(Renderer *renderer) {
    SDL_GPUShaderFormat offered = 0;
    for (size_t i = 0; i < SDL_arraysize(targets); i++) {
        const char *suffix = find(&renderer->pack, &targets[i], RELIEF_NAME, "compute").format;
        if (!SDL_strcmp(suffix, targets[i].suffix)) offered |= targets[i].format;
    }
    renderer->device = SDL_CreateGPUDevice(offered, true, NULL);
    require(renderer->device, "create a device");
    for (size_t i = 0; i < SDL_arraysize(targets); i++) {
        if (targets[i].format & offered & SDL_GetGPUShaderFormats(renderer->device)) renderer->target = &targets[i];
    }
}

static SDL_GPUTexture *create_heights(SDL_GPUDevice *device) {
    static float heights[MAP_SIDE][MAP_SIDE];
    for (int y = 0; y < MAP_SIDE; y++) {
        for (int x = 0; x < MAP_SIDE; x++) {
            heights[y][x] = (float)(x * (MAP_SIDE - x) + 3 * y * (MAP_SIDE - y) / 2 + x * y / 2) / 4096;
        }
    }
    SDL_GPUTextureUsageFlags usage = SDL_GPU_TEXTUREUSAGE_COMPUTE_STORAGE_READ | SDL_GPU_TEXTUREUSAGE_GRAPHICS_STORAGE_READ;
    return create_texture(device, SDL_GPU_TEXTUREFORMAT_R32_FLOAT, usage, MAP_SIDE, heights);
}

static relief_Census compute_relief(const Renderer *renderer, SDL_GPUTexture *heights, SDL_GPUTexture *relief) {
    SDL_GPUDevice *device = renderer->device;
    shadercc_pack_shader shader = find(&renderer->pack, renderer->target, RELIEF_NAME, "compute");
    SDL_GPUComputePipelineCreateInfo info = renderer->target->relief;
    info.format = renderer->target->format;
    info.code = shader.code;
    info.code_size = shader.code_size;
    SDL_GPUComputePipeline *pipeline = SDL_CreateGPUComputePipeline(device, &info);
    require(pipeline, "create the compute pipeline");

    relief_Sun sun = {.direction = {-12.0f, 6.0f}, .ambient = 0.8f};
    relief_Bands bands = {{{0.1f, 0.3f, 0.8f}, {0.9f, 0.8f, 0.5f}, {0.2f, 0.6f, 0.2f}, {0.9f, 0.9f, 1.0f}}};
    relief_Census census = {{0}};
    SDL_GPUBuffer *colors = create_buffer(device, SDL_GPU_BUFFERUSAGE_COMPUTE_STORAGE_READ, &bands, sizeof bands);
    SDL_GPUBuffer *counts = create_buffer(device, SDL_GPU_BUFFERUSAGE_COMPUTE_STORAGE_WRITE, &census, sizeof census);

    SDL_GPUStorageTextureReadWriteBinding images[] = {[RELIEF_VULKAN_COMPUTE_RELIEF_SLOT] = {.texture = relief}};
    SDL_GPUStorageBufferReadWriteBinding buffers[] = {[RELIEF_VULKAN_COMPUTE_CENSUS_SLOT] = {.buffer = counts}};
    SDL_GPUCommandBuffer *commands = begin_commands(device);
    SDL_GPUComputePass *pass =
        SDL_BeginGPUComputePass(commands, images, SDL_arraysize(images), buffers, SDL_arraysize(buffers));
    SDL_BindGPUComputePipeline(pass, pipeline);
    SDL_BindGPUComputeStorageTextures(pass, RELIEF_VULKAN_COMPUTE_HEIGHTS_SLOT, &heights, 1);
    SDL_BindGPUComputeStorageBuffers(pass, RELIEF_VULKAN_COMPUTE_BANDS_SLOT, &colors, 1);
    SDL_PushGPUComputeUniformData(commands, RELIEF_VULKAN_COMPUTE_SUN_SLOT, &sun, sizeof sun);
    SDL_DispatchGPUCompute(pass, MAP_SIDE / RELIEF_WORKGROUP_SIZE_X, MAP_SIDE / RELIEF_WORKGROUP_SIZE_Y, 1);
    SDL_EndGPUComputePass(pass);
    submit_and_wait(device, commands);

    read_buffer(device, counts, &census, sizeof census);
    SDL_ReleaseGPUBuffer(device, colors);
    SDL_ReleaseGPUBuffer(device, counts);
    SDL_ReleaseGPUComputePipeline(device, pipeline);
    return census;
}

static SDL_GPUShader *create_shader(const Renderer *renderer, const char *stage, SDL_GPUShaderCreateInfo info) {
    shadercc_pack_shader shader = find(&renderer->pack, renderer->target, TILES_NAME, stage);
    info.format = renderer->target->format;
    info.code = shader.code;
    info.code_size = shader.code_size;
    SDL_GPUShader *created = SDL_CreateGPUShader(renderer->device, &info);
    require(created, "create a shader");
    return created;
}

static SDL_GPUGraphicsPipeline *create_tile_pipeline(const Renderer *renderer) {
    SDL_GPUVertexBufferDescription corners = {.pitch = sizeof(float[2])};
    SDL_GPUVertexAttribute corner = {.location = TILES_ATTRIBUTE_CORNER, .format = SDL_GPU_VERTEXELEMENTFORMAT_FLOAT2};
    SDL_GPUColorTargetDescription color = {.format = SDL_GPU_TEXTUREFORMAT_R8G8B8A8_UNORM};
    SDL_GPUGraphicsPipelineCreateInfo info = {
        .vertex_shader = create_shader(renderer, "vertex", renderer->target->vertex),
        .fragment_shader = create_shader(renderer, "fragment", renderer->target->fragment),
        .vertex_input_state = {&corners, 1, &corner, 1},
        .primitive_type = SDL_GPU_PRIMITIVETYPE_TRIANGLELIST,
        .target_info = {.color_target_descriptions = &color, .num_color_targets = 1},
    };
    SDL_GPUGraphicsPipeline *pipeline = SDL_CreateGPUGraphicsPipeline(renderer->device, &info);
    require(pipeline, "create the graphics pipeline");
    SDL_ReleaseGPUShader(renderer->device, info.vertex_shader);
    SDL_ReleaseGPUShader(renderer->device, info.fragment_shader);
    return pipeline;
}

static void draw_tiles(const Renderer *renderer, SDL_GPUTexture *heights, SDL_GPUTexture *relief, SDL_GPUTexture *picture) {
    static const float corners[][2] = {{-1, -1}, {1, -1}, {1, 1}, {-1, -1}, {1, 1}, {-1, 1}};
    static const tiles_Tile tiles[] = {{{-0.4f, 0.4f}, 0.2f, 0.5f}, {{0.55f, 0.1f}, -0.5f, 0.3f}, {{0.0f, -0.6f}, 2.0f, 0.25f}};
    tiles_View view = {.scale = {0.9f, 0.95f}}; /* y points up, on every back end */
    tiles_Ink ink = {{0.2f, 0.1f, 0.0f, 0.6f}};
    tiles_Haze haze = {.color = {0.6f, 0.7f, 0.9f}, .density = 1.2f};

    SDL_GPUDevice *device = renderer->device;
    SDL_GPUGraphicsPipeline *pipeline = create_tile_pipeline(renderer);
    SDL_GPUBuffer *vertices = create_buffer(device, SDL_GPU_BUFFERUSAGE_VERTEX, corners, sizeof corners);
    SDL_GPUBuffer *placement = create_buffer(device, SDL_GPU_BUFFERUSAGE_GRAPHICS_STORAGE_READ, tiles, sizeof tiles);
    SDL_GPUSamplerCreateInfo linear = {.min_filter = SDL_GPU_FILTER_LINEAR, .mag_filter = SDL_GPU_FILTER_LINEAR};
    SDL_GPUTextureSamplerBinding sampled = {relief, SDL_CreateGPUSampler(device, &linear)};
    require(sampled.sampler, "create a sampler");

    SDL_GPUColorTargetInfo color = {.texture = picture, .clear_color = {0, 0, 0, 1}, .load_op = SDL_GPU_LOADOP_CLEAR};
    SDL_GPUCommandBuffer *commands = begin_commands(device);
    SDL_GPURenderPass *pass = SDL_BeginGPURenderPass(commands, &color, 1, NULL);
    SDL_BindGPUGraphicsPipeline(pass, pipeline);
    SDL_BindGPUVertexBuffers(pass, 0, &(SDL_GPUBufferBinding){.buffer = vertices}, 1);
    SDL_BindGPUVertexStorageBuffers(pass, TILES_VULKAN_VERTEX_PLACEMENT_SLOT, &placement, 1);
    SDL_PushGPUVertexUniformData(commands, TILES_VULKAN_VERTEX_VIEW_SLOT, &view, sizeof view);
    SDL_BindGPUFragmentSamplers(pass, TILES_VULKAN_FRAGMENT_RELIEF_SLOT, &sampled, 1);
    SDL_BindGPUFragmentStorageTextures(pass, TILES_VULKAN_FRAGMENT_HEIGHTS_SLOT, &heights, 1);
    SDL_PushGPUFragmentUniformData(commands, TILES_VULKAN_FRAGMENT_INK_SLOT, &ink, sizeof ink);
    SDL_PushGPUFragmentUniformData(commands, TILES_VULKAN_FRAGMENT_HAZE_SLOT, &haze, sizeof haze);
    SDL_DrawGPUPrimitives(pass, SDL_arraysize(corners), SDL_arraysize(tiles), 0, 0);
    SDL_EndGPURenderPass(pass);
    submit_and_wait(device, commands);

    SDL_ReleaseGPUSampler(device, sampled.sampler);
    SDL_ReleaseGPUBuffer(device, placement);
    SDL_ReleaseGPUBuffer(device, vertices);
    SDL_ReleaseGPUGraphicsPipeline(device, pipeline);
}

static void save(SDL_GPUDevice *device, SDL_GPUTexture *picture, const char *path) {
    static Uint8 pixels[PICTURE_SIDE][PICTURE_SIDE][4];
    read_texture(device, picture, PICTURE_SIDE, pixels);
    SDL_Surface *surface = SDL_CreateSurfaceFrom(PICTURE_SIDE, PICTURE_SIDE, SDL_PIXELFORMAT_RGBA32, pixels, sizeof *pixels);
    require(surface && SDL_SaveBMP(surface, path), "save the picture");
    SDL_DestroySurface(surface);
}

int main(int argc, char **argv) {
    if (argc < 2 || argc > 3) {
        fprintf(stderr, "usage: tiles PACK [PICTURE.bmp]\n");
        return 2;
    }
    Renderer renderer = {0};
    size_t size;
    void *bytes = SDL_LoadFile(argv[1], &size);
    require(bytes, "read the pack");
    require_pack(shadercc_pack_open(&renderer.pack, bytes, size));
    if (!SDL_Init(SDL_INIT_VIDEO)) { /* the GPU API needs a video driver, even with no display */
        SDL_SetHint(SDL_HINT_VIDEO_DRIVER, "offscreen");
        require(SDL_Init(SDL_INIT_VIDEO), "start SDL");
    }
    create_device(&renderer);

    SDL_GPUDevice *device = renderer.device;
    SDL_GPUTextureFormat rgba = SDL_GPU_TEXTUREFORMAT_R8G8B8A8_UNORM;
    SDL_GPUTexture *heights = create_heights(device);
    SDL_GPUTexture *relief =
        create_texture(device, rgba, SDL_GPU_TEXTUREUSAGE_COMPUTE_STORAGE_WRITE | SDL_GPU_TEXTUREUSAGE_SAMPLER, MAP_SIDE, NULL);
    SDL_GPUTexture *picture = create_texture(device, rgba, SDL_GPU_TEXTUREUSAGE_COLOR_TARGET, PICTURE_SIDE, NULL);

    relief_Census census = compute_relief(&renderer, heights, relief);
    draw_tiles(&renderer, heights, relief, picture);
    printf("target: %s\ntexels in each band:", renderer.target->name);
    for (size_t i = 0; i < SDL_arraysize(census.counts); i++) printf(" %u", (unsigned)census.counts[i]);
    printf("\n");
    if (argc == 3) save(device, picture, argv[2]);

    SDL_ReleaseGPUTexture(device, picture);
    SDL_ReleaseGPUTexture(device, relief);
    SDL_ReleaseGPUTexture(device, heights);
    SDL_DestroyGPUDevice(device);
    SDL_Quit();
    SDL_free(bytes);
    return 0;
}
