"""Chooses and opens a Vulkan device."""

import vulkan as vk

from shadercc.verify.failures import CannotRun

_PREFERRED_TYPES = (vk.VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, vk.VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU)
_EXTENSIONS = {  # each with the name of its feature struct
    "VK_KHR_acceleration_structure": "AccelerationStructureFeaturesKHR",
    "VK_KHR_deferred_host_operations": None,
    "VK_KHR_ray_query": "RayQueryFeaturesKHR",
    "VK_KHR_ray_tracing_maintenance1": "RayTracingMaintenance1FeaturesKHR",
    "VK_KHR_ray_tracing_pipeline": "RayTracingPipelineFeaturesKHR",
    "VK_KHR_ray_tracing_position_fetch": "RayTracingPositionFetchFeaturesKHR",
    "VK_KHR_shader_clock": "ShaderClockFeaturesKHR",
    "VK_EXT_fragment_shader_interlock": "FragmentShaderInterlockFeaturesEXT",
    "VK_EXT_line_rasterization": "LineRasterizationFeaturesEXT",
    "VK_EXT_mesh_shader": "MeshShaderFeaturesEXT",
    "VK_EXT_post_depth_coverage": None,
    "VK_EXT_shader_atomic_float": "ShaderAtomicFloatFeaturesEXT",
    "VK_EXT_shader_atomic_float2": "ShaderAtomicFloat2FeaturesEXT",
    "VK_EXT_shader_stencil_export": None,
    "VK_EXT_transform_feedback": "TransformFeedbackFeaturesEXT",
}


class Device:
    """The best device there is, with every feature that it has enabled."""

    def __init__(self) -> None:
        application = vk.VkApplicationInfo(apiVersion=vk.VK_MAKE_VERSION(1, 3, 0))
        try:
            instance = vk.vkCreateInstance(vk.VkInstanceCreateInfo(pApplicationInfo=application), None)
            found = [
                (vk.vkGetPhysicalDeviceProperties(each), each)
                for each in vk.vkEnumeratePhysicalDevices(instance)
            ]
        except vk.VkError as error:
            raise OSError(f"there is no Vulkan driver ({type(error).__name__})") from None
        usable = [each for each in found if each[0].apiVersion >= application.apiVersion]
        if not usable:
            raise OSError("no device has Vulkan 1.3")
        ranks = {kind: rank for rank, kind in enumerate(_PREFERRED_TYPES)}
        properties, self.physical = min(usable, key=lambda each: ranks.get(each[0].deviceType, len(ranks)))
        self._properties = properties  # owns the memory that the limits are in
        self.limits = properties.limits
        offered = {
            each.extensionName for each in vk.vkEnumerateDeviceExtensionProperties(self.physical, None)
        }
        extensions = [name for name in _EXTENSIONS if name in offered]
        kinds = ["Vulkan13Features", "Vulkan12Features", "Vulkan11Features", "Features2"]
        chain, features = [], None
        for kind in filter(None, [*map(_EXTENSIONS.get, extensions), *kinds]):
            features = getattr(vk, f"VkPhysicalDevice{kind}")(pNext=features)
            chain.append(features)
        vk.vkGetPhysicalDeviceFeatures2(self.physical, vk.ffi.addressof(features))
        self._features = (chain[-1].features, *chain)
        families = vk.vkGetPhysicalDeviceQueueFamilyProperties(self.physical)
        self.family = next(
            at for at, each in enumerate(families) if each.queueFlags & vk.VK_QUEUE_GRAPHICS_BIT
        )
        queue = vk.VkDeviceQueueCreateInfo(queueFamilyIndex=self.family, queueCount=1, pQueuePriorities=[1.0])
        info = vk.VkDeviceCreateInfo(
            pNext=features, pQueueCreateInfos=[queue], ppEnabledExtensionNames=extensions or None
        )
        self.handle = vk.vkCreateDevice(self.physical, info, None)
        self.queue = vk.vkGetDeviceQueue(self.handle, self.family, 0)
        self._memory = vk.vkGetPhysicalDeviceMemoryProperties(self.physical)

    def require(self, feature: str) -> None:
        if not any(getattr(each, feature, False) for each in self._features):
            raise CannotRun(f"the Vulkan driver lacks {feature}")

    def memory_type(self, allowed: int, flags: int) -> int:
        types = (self._memory.memoryTypes[at].propertyFlags for at in range(self._memory.memoryTypeCount))
        return next(at for at, each in enumerate(types) if allowed >> at & 1 and each & flags == flags)
