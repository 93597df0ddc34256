dice: dice.cu
	nvcc -arch=sm_80 dice.cu -o dice -lcurand
