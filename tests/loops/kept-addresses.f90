! A callee may keep the address of its argument, through which the last value is read.
! RUN: %compare -O0 -fcray-pointer
program kept
  real :: a(100)
  call keep(u)
  do i = 1, 100
    u = i
    a(i) = u
  end do
  call show
  print *, a
end

subroutine keep(u)
  integer(8) :: address
  common /place/ address
  address = loc(u)
end

subroutine show
  pointer (address, u)
  common /place/ address
  print *, u
end
