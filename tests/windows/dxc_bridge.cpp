// A libdxcompiler.so that hands each compilation to the real dxcompiler.dll, which dxc_bridge.py runs under Wine.
// It has only the methods that shadercc calls. Each message on the pipes is a length and that many bytes.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cwchar>
#include <fcntl.h>
#include <spawn.h>
#include <string>
#include <unistd.h>

namespace {

struct Unknown {
    virtual int32_t QueryInterface(const void*, void**) { return INT32_MIN; }
    virtual uint32_t AddRef() { return 1; }
    virtual uint32_t Release() { return 1; }
};

struct Blob final : Unknown {
    std::string content;
    explicit Blob(std::string text) : content(std::move(text)) {}
    uint32_t Release() override { return delete this, 0; }
    virtual const void* GetBufferPointer() { return content.data(); }
    virtual size_t GetBufferSize() { return content.size(); }
};

struct Result final : Unknown {
    bool succeeded;
    std::string output, log;
    uint32_t Release() override { return delete this, 0; }
    virtual int32_t GetStatus(int32_t* status) { return *status = succeeded ? 0 : INT32_MIN, 0; }
    virtual int32_t GetResult(Blob** blob) { return *blob = new Blob(output), 0; }
    virtual int32_t GetErrorBuffer(Blob** blob) { return *blob = new Blob(log), 0; }
};

struct Includer : Unknown {
    virtual int32_t LoadSource(const wchar_t* path, Blob** blob) = 0;
};

struct Utilities : Unknown {
    virtual void CreateBlobFromBlob() {}
    virtual void CreateBlobFromPinned() {}
    virtual void MoveToBlob() {}
    virtual int32_t CreateBlob(const char* text, uint32_t size, uint32_t, Blob** blob) {
        return *blob = new Blob({text, size}), 0;
    }
} utilities;

struct Buffer { const char* text; size_t size; uint32_t encoding; };

struct Compiler : Unknown {
    FILE *requests = nullptr, *replies = nullptr;
    pid_t owner = 0;

    virtual int32_t Compile(Buffer* source, wchar_t** arguments, uint32_t count, Includer* includer, void*, Result** made) {
        if (owner != getpid()) start();
        std::wstring words;
        for (uint32_t at = 0; at < count; at++) words.append(arguments[at], wcslen(arguments[at]) + 1);
        send({reinterpret_cast<const char*>(words.data()), words.size() * sizeof(wchar_t)});
        send({source->text, source->size});
        std::string kind;
        while ((kind = receive()) == "include") {
            Blob* blob = nullptr;
            includer->LoadSource(reinterpret_cast<const wchar_t*>(receive().data()), &blob);
            send(blob ? "+" + blob->content : "");
            if (blob) blob->Release();
        }
        Result* result = *made = new Result;
        result->succeeded = kind == "succeeded";
        result->output = receive();
        result->log = receive();
        return 0;
    }

    void start() {
        int down[2], up[2];
        if (pipe2(down, O_CLOEXEC) || pipe2(up, O_CLOEXEC)) abort();
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, down[0], 0);
        posix_spawn_file_actions_adddup2(&actions, up[1], 1);
        posix_spawn_file_actions_addopen(&actions, 2, "/dev/null", O_WRONLY, 0);
        char program[] = FOLDER "/python", script[] = FOLDER "/dxc_bridge.py", *command[] = {program, script, nullptr};
        if (pid_t child; posix_spawn(&child, program, &actions, nullptr, command, environ)) abort();
        close(down[0]), close(up[1]);
        requests = fdopen(down[1], "wb"), replies = fdopen(up[0], "rb"), owner = getpid();
    }

    void send(const std::string& message) {
        uint32_t size = message.size();
        fwrite(&size, 4, 1, requests), fwrite(message.data(), 1, size, requests), fflush(requests);
    }

    // Where DXC crashes, so does this process, as it would with DXC inside it.
    std::string receive() {
        uint32_t size;
        if (fread(&size, 4, 1, replies) != 1) abort();
        std::string message(size, 0);
        if (fread(message.data(), 1, size, replies) != size) abort();
        return message;
    }
} compiler;

}  // namespace

extern "C" int32_t DxcCreateInstance(const uint32_t* class_id, const void*, Unknown** instance) {
    *instance = *class_id == 0x73e22d93 ? static_cast<Unknown*>(&compiler) : &utilities;
    return 0;
}
