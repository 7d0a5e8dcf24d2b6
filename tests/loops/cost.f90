! By default, threads go to the outermost loop that has both the work and the iterations.
! RUN: quern explain %s | FileCheck %s
! RUN: %compare
program cost
  double precision :: g(300, 300, 2), v(10)
  ! CHECK: :[[@LINE+1]]: parallel, but left as it is: it has too little work
  do i = 1, 10
    v(i) = i
  end do
  ! CHECK: :[[@LINE+1]]: parallel, but left as it is: the loops inside it divide better
  do k = 1, 2
    ! CHECK: :[[@LINE+1]]: parallelized
    do j = 1, 300
      ! CHECK: :[[@LINE+1]]: parallel, but left as it is
      do i = 1, 300
        g(i, j, k) = sqrt(dble(i + j)) + v(k)
      end do
    end do
  end do
  ! CHECK: :[[@LINE+1]]: parallelized
  do j = 1, 300
    do i = j, 300
      g(i, j, 1) = g(i, j, 1)/g(j, i, 2)
    end do
  end do
  print *, g(300, :, 1)
end
