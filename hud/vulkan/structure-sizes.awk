# usage: awk -f structure-sizes.awk vulkan_core.h vk.xml
# Prints a row of {type, size} for each structure that can extend a call whose chain we change.
# The registry also has structures of other platforms and of Vulkan SC, which the header lacks.
FNR == NR {
    if ($1 == "typedef" && $2 == "struct")
        declared[$3] = 1
    next
}

function attribute(key) {
    if (!match($0, " " key "=\"[^\"]*\""))
        return ""
    return substr($0, RSTART + length(key) + 3, RLENGTH - length(key) - 4)
}

/<type / && attribute("category") == "struct" {
    extends = "," attribute("structextends") ","
    wanted = extends ~ /,Vk(DeviceCreateInfo|SubmitInfo|SwapchainCreateInfoKHR),/
    wanted = wanted || extends ~ /,Vk(GraphicsPipeline|PipelineShaderStage)CreateInfo,/
    name = wanted ? attribute("name") : ""
}

(name in declared) && /<name>sType</ {
    printf "{%s, sizeof(%s)},\n", attribute("values"), name
    rows++
    name = ""
}

END {
    if (!rows) {
        print "found no structures in the Vulkan registry" >"/dev/stderr"
        exit 1
    }
}
