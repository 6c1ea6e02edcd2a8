/* Runs SPIR-V through SDL's GPU API, on its default device, and writes the result's bytes to a file.
 * See sdl3.py, which also says what is bound.
 *
 *     sdl3 RESULT COMPUTE COUNTS...
 *     sdl3 RESULT VERTEX COUNTS... FRAGMENT COUNTS...
 */
#include <stdlib.h>

#include "gpu.h"

enum { SIDE = 4, WORDS = 1024, STAGE_ARGUMENTS = 8 };

typedef struct {
    void *code;
    size_t size;
    const char *entry_point;
    Uint32 samplers, textures, buffers, written_textures, written_buffers, uniforms;
} Stage;

static SDL_GPUDevice *device;

static Stage stage_of(char **words) {
    Stage stage = {NULL, 0, words[1], atoi(words[2]), atoi(words[3]), atoi(words[4]), atoi(words[5]), atoi(words[6]), atoi(words[7])};
    stage.code = SDL_LoadFile(words[0], &stage.size);
    require(stage.code, "read a shader");
    return stage;
}

static const float *numbers(Uint32 start) {
    static float values[WORDS];
    for (int i = 0; i < WORDS; i++) values[i] = (float)(start + i);
    return values;
}

static SDL_GPUTexture *texture(SDL_GPUTextureUsageFlags usage, Uint32 start) {
    return create_texture(device, SDL_GPU_TEXTUREFORMAT_R32_FLOAT, usage, SIDE, numbers(start));
}

typedef struct {
    SDL_GPUTextureSamplerBinding samplers[16];
    SDL_GPUTexture *textures[8];
    SDL_GPUBuffer *buffers[8];
} Inputs;

static Inputs inputs_of(Stage stage) {
    Inputs inputs;
    for (Uint32 i = 0; i < stage.samplers; i++) {
        inputs.samplers[i].texture = texture(SDL_GPU_TEXTUREUSAGE_SAMPLER, 1000 + 100 * i);
        inputs.samplers[i].sampler = SDL_CreateGPUSampler(device, &(SDL_GPUSamplerCreateInfo){0});
    }
    for (Uint32 i = 0; i < stage.textures; i++) {
        inputs.textures[i] = texture(SDL_GPU_TEXTUREUSAGE_COMPUTE_STORAGE_READ | SDL_GPU_TEXTUREUSAGE_GRAPHICS_STORAGE_READ, 2000 + 100 * i);
    }
    for (Uint32 i = 0; i < stage.buffers; i++) {
        SDL_GPUBufferUsageFlags usage = SDL_GPU_BUFFERUSAGE_COMPUTE_STORAGE_READ | SDL_GPU_BUFFERUSAGE_GRAPHICS_STORAGE_READ;
        inputs.buffers[i] = create_buffer(device, usage, numbers(3000 + 100 * i), 4 * WORDS);
    }
    return inputs;
}

static void dispatch(Stage stage, void *result) {
    SDL_GPUComputePipelineCreateInfo info = {
        stage.size, stage.code, stage.entry_point, SDL_GPU_SHADERFORMAT_SPIRV, stage.samplers, stage.textures, stage.buffers,
        stage.written_textures, stage.written_buffers, stage.uniforms, 1, 1, 1, 0,
    };
    SDL_GPUComputePipeline *pipeline = SDL_CreateGPUComputePipeline(device, &info);
    require(pipeline, "create the pipeline");
    Inputs inputs = inputs_of(stage);
    SDL_GPUStorageTextureReadWriteBinding images[8] = {{0}};
    SDL_GPUStorageBufferReadWriteBinding buffers[8] = {{0}};
    for (Uint32 i = 0; i < stage.written_textures; i++) {
        images[i].texture = texture(SDL_GPU_TEXTUREUSAGE_COMPUTE_STORAGE_SIMULTANEOUS_READ_WRITE, 5000 + 100 * i);
    }
    for (Uint32 i = 0; i < stage.written_buffers; i++) {
        buffers[i].buffer = create_buffer(device, SDL_GPU_BUFFERUSAGE_COMPUTE_STORAGE_WRITE, result, 4 * WORDS);
    }
    SDL_GPUCommandBuffer *commands = begin_commands(device);
    SDL_GPUComputePass *pass = SDL_BeginGPUComputePass(commands, images, stage.written_textures, buffers, stage.written_buffers);
    SDL_BindGPUComputePipeline(pass, pipeline);
    SDL_BindGPUComputeSamplers(pass, 0, inputs.samplers, stage.samplers);
    SDL_BindGPUComputeStorageTextures(pass, 0, inputs.textures, stage.textures);
    SDL_BindGPUComputeStorageBuffers(pass, 0, inputs.buffers, stage.buffers);
    for (Uint32 i = 0; i < stage.uniforms; i++) SDL_PushGPUComputeUniformData(commands, i, numbers(4000 + 100 * i), 4 * WORDS);
    SDL_DispatchGPUCompute(pass, 1, 1, 1);
    SDL_EndGPUComputePass(pass);
    submit_and_wait(device, commands);
    read_buffer(device, buffers[0].buffer, result, 4 * WORDS);
}

static SDL_GPUShader *shader_of(Stage stage, SDL_GPUShaderStage which) {
    SDL_GPUShaderCreateInfo info = {
        stage.size, stage.code, stage.entry_point, SDL_GPU_SHADERFORMAT_SPIRV, which,
        stage.samplers, stage.textures, stage.buffers, stage.uniforms, 0,
    };
    SDL_GPUShader *shader = SDL_CreateGPUShader(device, &info);
    require(shader, "create a shader");
    return shader;
}

static void draw(Stage vertex, Stage fragment, void *result) {
    SDL_GPUColorTargetDescription color = {.format = SDL_GPU_TEXTUREFORMAT_R32_FLOAT};
    SDL_GPUGraphicsPipelineCreateInfo info = {
        .vertex_shader = shader_of(vertex, SDL_GPU_SHADERSTAGE_VERTEX),
        .fragment_shader = shader_of(fragment, SDL_GPU_SHADERSTAGE_FRAGMENT),
        .rasterizer_state = {.enable_depth_clip = true},
        .target_info = {.color_target_descriptions = &color, .num_color_targets = 1},
    };
    SDL_GPUGraphicsPipeline *pipeline = SDL_CreateGPUGraphicsPipeline(device, &info);
    require(pipeline, "create the pipeline");
    Inputs inputs = inputs_of(fragment);
    SDL_GPUColorTargetInfo target = {.texture = texture(SDL_GPU_TEXTUREUSAGE_COLOR_TARGET, 0), .load_op = SDL_GPU_LOADOP_CLEAR};
    SDL_GPUCommandBuffer *commands = begin_commands(device);
    SDL_GPURenderPass *pass = SDL_BeginGPURenderPass(commands, &target, 1, NULL);
    SDL_BindGPUGraphicsPipeline(pass, pipeline);
    SDL_BindGPUFragmentSamplers(pass, 0, inputs.samplers, fragment.samplers);
    SDL_BindGPUFragmentStorageTextures(pass, 0, inputs.textures, fragment.textures);
    SDL_BindGPUFragmentStorageBuffers(pass, 0, inputs.buffers, fragment.buffers);
    for (Uint32 i = 0; i < vertex.uniforms; i++) SDL_PushGPUVertexUniformData(commands, i, numbers(4000 + 100 * i), 4 * WORDS);
    for (Uint32 i = 0; i < fragment.uniforms; i++) SDL_PushGPUFragmentUniformData(commands, i, numbers(4000 + 100 * i), 4 * WORDS);
    SDL_DrawGPUPrimitives(pass, 3, 2, 0, 0);
    SDL_EndGPURenderPass(pass);
    submit_and_wait(device, commands);
    read_texture(device, target.texture, SIDE, result);
}

int main(int argc, char **argv) {
    static float result[WORDS];
    SDL_SetHint(SDL_HINT_VIDEO_DRIVER, "offscreen");
    require(SDL_Init(SDL_INIT_VIDEO), "start SDL");
    device = SDL_CreateGPUDevice(SDL_GPU_SHADERFORMAT_SPIRV, true, NULL);
    require(device, "create a device");
    if (argc == 2 + STAGE_ARGUMENTS) {
        dispatch(stage_of(argv + 2), result);
    } else {
        draw(stage_of(argv + 2), stage_of(argv + 2 + STAGE_ARGUMENTS), result);
    }
    require(SDL_SaveFile(argv[1], result, sizeof result), "write the result");
    return 0;
}
